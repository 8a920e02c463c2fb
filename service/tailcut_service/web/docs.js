// A null validatorUrl keeps Swagger UI from calling its makers' online validator.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null });
