from .base import Gateway
from .manual import ManualGateway
from .sandbox import SandboxGateway

GATEWAYS: dict[str, Gateway] = {"manual": ManualGateway(), "sandbox": SandboxGateway()}
