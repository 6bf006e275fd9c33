"""Words and edits that mend a finding. An edit is offered only where the graph shows that it does nothing else."""
