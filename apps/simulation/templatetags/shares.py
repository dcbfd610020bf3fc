from django import template

register = template.Library()


@register.filter
def percentage(share: float) -> str:
    """With a decimal, since good detectors differ by less than a point."""
    return f"{share:.1%}"
