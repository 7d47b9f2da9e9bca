"""Passing a named tuple of arrays by reference.

numba passes a tuple as all its words, some 350 for a problem and its scratch memory. That slows
every call, and far more so the compiler. A reference has the tuple's attributes, and is one word.
"""

from typing import Any

from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference({target})")

    def field(self, name: str) -> Any:
        kind = self.target[self.target.fields.index(name)]
        return _Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@extending.register_model(_Reference)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return kind.field(name) if name in kind.target.fields else None


@imputils.lower_getattr_generic(_Reference)
def _field(context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    place = cgutils.gep_inbounds(builder, pointer, 0, kind.target.fields.index(name))
    if isinstance(field := kind.field(name), _Reference):
        return place
    return imputils.impl_ret_borrowed(context, builder, field, builder.load(place))


def _refer(_: Any, target: Any) -> Any:
    is_one = isinstance(target, _Reference)  # where one kernel calls another

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0] if is_one else cgutils.alloca_once_value(builder, arguments[0])

    return (target if is_one else _Reference(target))(target), generate


# Only for a kernel's own arguments: a reference does not keep its arrays alive, but Python does.
by_reference: Any = extending.intrinsic(_refer)
