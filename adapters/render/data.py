"""JSON and YAML. Both are plain ASCII, so no name can reach a terminal as an escape sequence."""

import json


def as_json(data: object) -> str:
    return json.dumps(data, indent=2) + "\n"


def as_yaml(data: object) -> str:
    import yaml

    dumper = yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper
    return yaml.dump(data, Dumper=dumper, sort_keys=False, width=2**20)
