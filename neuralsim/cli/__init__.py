"""The neuralsim command."""
