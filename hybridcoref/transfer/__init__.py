"""Transfer experiments: what rules and networks lose in a new domain, and what wins it back."""
