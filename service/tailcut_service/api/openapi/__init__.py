"""The OpenAPI 3.1 document, made from the routes' declarations and the registry.

Litestar's generator gives unions no discriminator, leaves out that unknown fields are refused, and
renames a schema when another of its name appears. msgspec's schemas are exact, so they are used.
"""
