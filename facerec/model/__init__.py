"""A trained model, how its gallery is filled, and how it is learned."""
