"""Practice, and the confidence that it earns. Nothing here touches a chunk file."""
