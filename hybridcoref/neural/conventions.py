"""How a domain's mentions differ from those that a model was trained on."""

from dataclasses import dataclass

from hybridcoref.core.resolution import Mention
from hybridcoref.mentions.boundaries import is_bound_pronoun, with_preposition, without_preposition


@dataclass(frozen=True)
class Conventions:
    """For any but the defaults, the document must be parsed."""

    prepositions: bool = False
    bound_pronouns: bool = True
    # The odds that a mention starts a new entity are multiplied by this.
    new_entity_odds: float = 1.0

    def to_model(self, mention: Mention) -> Mention:
        return without_preposition(mention) if self.prepositions else mention

    def from_model(self, mention: Mention) -> Mention | None:
        if not self.bound_pronouns and is_bound_pronoun(mention):
            return None
        return with_preposition(mention) if self.prepositions else mention
