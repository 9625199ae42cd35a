"""One strict YAML file, in which everything has a default."""

from radard.config.load import installed_config, load_config
from radard.config.root import Config

__all__ = ["Config", "installed_config", "load_config"]
