// Swagger UI puts each path's link inside its button, where a screen reader cannot tell the two
// apart. Opening an operation still writes its address.
const unlinked = (Link, { React }) => (props) => React.createElement(Link, { ...props, enabled: false });

SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#api",
  deepLinking: true,
  plugins: [() => ({ wrapComponents: { DeepLink: unlinked } })],
  // A null validatorUrl keeps Swagger UI from calling its makers' online validator.
  validatorUrl: null,
});
