"""A KubeSchedulerConfiguration, and the engine's form of each of its profiles."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, ValidationInfo, field_validator, model_validator

from kscale.documents import Schema
from kscale.profiles.arguments import ARGUMENTS, Arguments
from kscale.profiles.fields import LabelKey, Percentage, Positive, Section, check_distinct
from kscale.profiles.plugin_sets import Plugins
from kscale.profiles.plugins import check_known
from kscale.syntax import DEFAULT_SCHEDULER

KIND = "KubeSchedulerConfiguration"
# The engine's `Profile`, but for its name and mode.
EngineProfile = dict[str, Any]


class PluginConfig(Section):
    name: Annotated[str, AfterValidator(check_known)]
    args: Any = None

    @field_validator("args")
    @classmethod
    def _read_arguments(cls, args: object, field: ValidationInfo) -> Arguments | None:
        schema = ARGUMENTS.get(field.data.get("name", ""))
        return schema.model_validate(args) if schema else None


def _check_configs(configs: tuple[PluginConfig, ...]) -> tuple[PluginConfig, ...]:
    check_distinct(config.name for config in configs)
    return configs


class Profile(Section):
    scheduler_name: Annotated[str, Field(min_length=1)] | None = None
    percentage_of_nodes_to_score: Percentage = 0
    plugins: Plugins = Plugins()
    plugin_config: Annotated[tuple[PluginConfig, ...], AfterValidator(_check_configs)] = ()

    def arguments(self, plugin: str) -> Arguments:
        given = (config.args for config in self.plugin_config if config.name == plugin and config.args)
        return next(given, None) or ARGUMENTS[plugin]()

    def for_engine(self) -> EngineProfile:
        plugins = self.plugins
        # The engine warns of each pod with a resource claim, and VolumeBinding scores only behind a feature gate.
        profile: EngineProfile = {
            "pre_filters": [name for name in plugins.at("preFilter") if name != "DynamicResources"],
            "filters": [name for name in plugins.at("filter") if name != "DynamicResources"],
            "scores": [(name, plugins.weight(name)) for name in plugins.at("score") if name != "VolumeBinding"],
            "preempts": "DefaultPreemption" in plugins.at("postFilter"),
        }
        for plugin in ARGUMENTS:
            profile |= self.arguments(plugin).for_engine()
        return profile


class ManagedResource(Section):
    name: LabelKey
    ignored_by_scheduler: StrictBool = False


class Extender(Schema):
    filter_verb: str = ""
    prioritize_verb: str = ""
    preempt_verb: str = ""
    bind_verb: str = ""
    managed_resources: tuple[ManagedResource, ...] = ()

    def verbs(self) -> list[str]:
        return [verb for verb in (self.filter_verb, self.prioritize_verb, self.preempt_verb, self.bind_verb) if verb]


class Configuration(Section):
    api_version: Literal["kubescheduler.config.k8s.io/v1"] = "kubescheduler.config.k8s.io/v1"
    profiles: Annotated[tuple[Profile, ...], AfterValidator(lambda given: given or (Profile(),))] = (Profile(),)
    extenders: tuple[Extender, ...] = ()
    percentage_of_nodes_to_score: Percentage = 0

    # These bear on the scheduler as a process, and not on its answers.
    kind: Any = None
    metadata: Any = None
    parallelism: Positive = 16
    pod_initial_backoff_seconds: Positive = 1
    pod_max_backoff_seconds: Positive = 10
    leader_election: Any = None
    client_connection: Any = None
    enable_profiling: Any = None
    enable_contention_profiling: Any = None
    delay_cache_until_active: Any = None

    @field_validator("profiles")
    @classmethod
    def _check_names(cls, profiles: tuple[Profile, ...]) -> tuple[Profile, ...]:
        if len(profiles) > 1 and not all(profile.scheduler_name for profile in profiles):
            raise ValueError("each of several profiles needs a schedulerName")
        check_distinct(f"the schedulerName {profile.scheduler_name}" for profile in profiles)
        return profiles

    @model_validator(mode="after")
    def _check_backoff(self) -> Self:
        if self.pod_max_backoff_seconds < self.pod_initial_backoff_seconds:
            raise ValueError("podMaxBackoffSeconds is below podInitialBackoffSeconds")
        return self

    def for_engine(self) -> dict[str, EngineProfile]:
        """By scheduler name."""
        managed = (resource for extender in self.extenders for resource in extender.managed_resources)
        ignored = [resource.name for resource in managed if resource.ignored_by_scheduler]
        # As in kube-scheduler, these replace a profile's own list.
        overrides = {"ignored_resources": ignored} if ignored else {}
        return {each.scheduler_name or DEFAULT_SCHEDULER: each.for_engine() | overrides for each in self.profiles}
