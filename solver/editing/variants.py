"""Keeping drawings beside a model as its variants, and bringing them back."""

from solver.editing import twin
from solver.editing.objects import Ref, add, fresh_name, put, remove
from solver.errors import InputError
from solver.model import Model, Variant, limits

# All else, such as the units and the data, a variant shares with its model.
OWN_KEYS = tuple(key for key in Variant.model_fields if key not in ("name", "hidden"))


def keep(model: Model, name: str = "", drawing: Model | None = None) -> Model:
    """The model with its own drawing, or another model's, as a new variant."""
    drawing = drawing or model
    if drawing.units != model.units:
        raise drawing.error("A variant must have the units of the model that keeps it.")
    if len(model.variants) >= limits.VARIANTS:
        raise InputError(f"A model keeps at most {limits.VARIANTS} variants. Delete one first.")
    name = _unused(model, name or fresh_name(model.variants, "Variant"))
    return add(model, "variants", Variant(name=name, **_own(drawing)))[0]


def keep_half_space(model: Model) -> Model:
    """The model with a variant in uniform rock, whose faults are as free as its own."""
    uniform, fit = twin.half_space(model), model.fit
    for name in model.names("materials"):
        fit = fit and fit.renamed(name, None)
    uniform = uniform.replace(fit=fit)
    if any(_own(variant) == _own(uniform) for variant in model.variants):
        return model
    taken = any(variant.name == uniform.name for variant in model.variants)
    return keep(model, fresh_name(model.variants, uniform.name) if taken else uniform.name, uniform)


def model_of(model: Model, name: str) -> Model:
    """A variant as a model of its own, to be solved or fitted."""
    variant = model.variants[_index(model, name)]
    return model.replace(name=name, variants=(), **_own(variant))


def as_drawn(model: Model) -> Variant | None:
    """The variant that the model's own drawing is, if any."""
    own = _own(model)
    return next((variant for variant in model.variants if _own(variant) == own), None)


def bring_back(model: Model, name: str) -> Model:
    """The model with a variant as its drawing. One that would be lost becomes a variant too."""
    variant = model.variants[_index(model, name)]
    return (model if as_drawn(model) else keep(model)).replace(**_own(variant))


def update(model: Model, name: str, drawing: Model) -> Model:
    """The model with another drawing, such as a fitted one, in one of its variants."""
    index = _index(model, name)
    return put(model, Ref("variants", index), model.variants[index].replace(**_own(drawing)))


def rename(model: Model, old: str, new: str) -> Model:
    index = _index(model, old)
    name = old if new.strip() == old else _unused(model, new)
    return put(model, Ref("variants", index), model.variants[index].replace(name=name))


def delete(model: Model, name: str) -> Model:
    return remove(model, Ref("variants", _index(model, name)))


def _own(drawing: Model | Variant) -> dict[str, object]:
    return {key: getattr(drawing, key) for key in OWN_KEYS}


def _index(model: Model, name: str) -> int:
    names = [variant.name for variant in model.variants]
    if name not in names:
        raise model.error(f'No variant is named "{name}".')
    return names.index(name)


def _unused(model: Model, name: str) -> str:
    if not (name := name.strip()):
        raise InputError("A variant needs a name.")
    if any(variant.name == name for variant in model.variants):
        raise InputError(f'There is a variant named "{name}" already.')
    return name
