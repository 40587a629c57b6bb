"""Large, realistic Cluster API clusters. The same arguments always give the same bytes."""
