"""The figures of the Learn page, with text large enough for a projector."""
