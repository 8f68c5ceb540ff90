"""The paper's stages that are more than methods by measures."""
