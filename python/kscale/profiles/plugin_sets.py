"""Which plugins a profile runs at each extension point, in what order and with what weights."""

from typing import Annotated, Self

from pydantic import AfterValidator, ValidationInfo, field_validator, model_validator
from pydantic.alias_generators import to_camel

from kscale.profiles.fields import Integer, Section, check_distinct
from kscale.profiles.plugins import (
    DEFAULT_PLUGINS,
    DEFAULT_WEIGHTS,
    EXTENSION_POINTS,
    PREPARED_BY,
    check_known,
    is_later,
)

ALL = "*"


class Enabled(Section):
    name: Annotated[str, AfterValidator(check_known)]
    weight: Integer = 0


class Disabled(Section):
    name: str
    weight: Integer = 0


class PluginSet(Section):
    enabled: tuple[Enabled, ...] = ()
    disabled: tuple[Disabled, ...] = ()

    def disables(self, name: str) -> bool:
        return any(plugin.name in (name, ALL) for plugin in self.disabled)


class Plugins(Section):
    multi_point: PluginSet = PluginSet()
    pre_enqueue: PluginSet = PluginSet()
    queue_sort: PluginSet = PluginSet()
    pre_filter: PluginSet = PluginSet()
    filter: PluginSet = PluginSet()
    post_filter: PluginSet = PluginSet()
    pre_score: PluginSet = PluginSet()
    score: PluginSet = PluginSet()
    reserve: PluginSet = PluginSet()
    permit: PluginSet = PluginSet()
    pre_bind: PluginSet = PluginSet()
    bind: PluginSet = PluginSet()
    post_bind: PluginSet = PluginSet()
    # Of later releases.
    placement_generate: PluginSet = PluginSet()
    placement_feasible: PluginSet = PluginSet()
    placement_score: PluginSet = PluginSet()
    pod_group_post_filter: PluginSet = PluginSet()

    def by_point(self) -> dict[str, PluginSet]:
        return {to_camel(field): plugins for field, plugins in self}

    def at(self, point: str) -> list[str]:
        """Those that the point lists and multiPoint would also give it, then multiPoint's others, then its own."""
        own = self.by_point()[point]
        listed = [plugin.name for plugin in own.enabled if not is_later(plugin.name, point)]
        shared = [name for name in self._shared() if point in EXTENSION_POINTS.get(name, ()) and not own.disables(name)]
        return list(dict.fromkeys([name for name in listed if name in shared] + shared + listed))

    def weight(self, name: str) -> int:
        """An entry without a weight has 1, not the weight of the default that it replaces."""
        weights = self._shared() | {plugin.name: plugin.weight for plugin in self.score.enabled}
        return weights[name] or 1

    def _shared(self) -> dict[str, int]:
        """multiPoint's plugins and weights. A default that is listed again keeps its place, unless it is disabled."""
        kept = {name: DEFAULT_WEIGHTS.get(name, 1) for name in DEFAULT_PLUGINS if not self.multi_point.disables(name)}
        return kept | {plugin.name: plugin.weight for plugin in self.multi_point.enabled}

    @field_validator("*")
    @classmethod
    def _check_set(cls, plugins: PluginSet, field: ValidationInfo) -> PluginSet:
        point = to_camel(field.field_name or "")
        check_distinct(plugin.name for plugin in plugins.enabled)
        for plugin in plugins.enabled:
            if not (point == "multiPoint" or is_later(plugin.name, point) or point in EXTENSION_POINTS[plugin.name]):
                raise ValueError(f"{plugin.name} is not a plugin for {point}")
        return plugins

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        for point, plugin in (("queueSort", "PrioritySort"), ("bind", "DefaultBinder")):
            if not self.at(point):
                raise ValueError(f"{point} is left without a plugin; enable {plugin}")
        for point, (earlier, dependent) in PREPARED_BY.items():
            for name in self.at(point):
                if name in dependent and name not in self.at(earlier):
                    raise ValueError(f"{name} runs at {point} but not at {earlier}, so it would fail every pod")
        return self
