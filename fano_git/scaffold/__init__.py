"""Making a knowledge repository from the templates."""
