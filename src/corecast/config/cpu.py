"""The config of the CPU study."""

from corecast.config.suites import CpuData


class Cpu(CpuData):
    pass
