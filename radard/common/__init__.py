"""What every layer needs: errors, files and progress."""
