"""The work behind each command, as functions that `import facerec` offers."""
