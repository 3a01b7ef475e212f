"""The Textual app. It draws and wires, and leaves every decision to the layers below."""
