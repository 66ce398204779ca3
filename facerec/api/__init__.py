"""What `import facerec` offers: a file for each command."""
