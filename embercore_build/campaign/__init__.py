"""What people write: the plan, the brief, the brand and drafts, read strictly and with line numbers."""
