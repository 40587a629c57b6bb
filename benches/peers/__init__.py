"""kscale beside Cluster Autoscaler and kube-scheduler, on the same cluster in the same run."""
