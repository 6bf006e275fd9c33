"""An exit status that belongs to something else."""
