"""What a configuration asks for that kscale accepts without following it."""

from collections.abc import Iterator

from kscale.profiles.arguments import VolumeBindingArgs
from kscale.profiles.configuration import KIND, Configuration, Profile
from kscale.profiles.plugin_sets import ALL
from kscale.profiles.plugins import RELEASE, REMOVED_PLUGINS, is_known, is_later
from kscale.syntax import DEFAULT_SCHEDULER


def caveats(configuration: Configuration) -> Iterator[str]:
    for extender in configuration.extenders:
        # Its address is left out, because it may hold a password.
        verbs = ", ".join(extender.verbs()) or "no verb"
        yield f"{KIND}: an extender ({verbs}) is not called, so the real scheduler may decide otherwise."
    for profile in configuration.profiles:
        for caveat in _of_profile(profile):
            yield f"{KIND}: profile {profile.scheduler_name or DEFAULT_SCHEDULER}: {caveat}."


def _of_profile(profile: Profile) -> Iterator[str]:
    for point, plugins in profile.plugins.by_point().items():
        for name in (plugin.name for plugin in plugins.enabled if is_later(plugin.name, point)):
            yield f"{name} at {point} belongs to a later release than Kubernetes {RELEASE}, and is left out"
        for name in (plugin.name for plugin in plugins.disabled):
            if not (name == ALL or is_known(name) or name in REMOVED_PLUGINS):
                yield f"{point} disables {name!r}, which is no plugin of kube-scheduler {RELEASE}"
    for config in profile.plugin_config:
        if is_later(config.name, "multiPoint"):
            yield f"{config.name} belongs to a later release than Kubernetes {RELEASE}, so its arguments are left out"
        elif isinstance(config.args, VolumeBindingArgs) and config.args.shape:
            yield "the shape of VolumeBinding needs the feature gate StorageCapacityScoring, and is left out"
