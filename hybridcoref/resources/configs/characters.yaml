# The bundled model for characters. Its settings are the defaults.
scheme: characters
