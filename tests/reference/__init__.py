"""The rules of kube-scheduler 1.34 and of a valid plan, stated plainly over dicts, to hold the engine to.

Nothing here is cached or indexed beyond a look-up by name, and nothing imports kscale. Objects are taken as the API
server stores them. `filters.judge`, `preemption.victims` and `plans.violations` are the ways in.
"""
