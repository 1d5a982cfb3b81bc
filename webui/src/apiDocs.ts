import SwaggerUIBundle from "swagger-ui-dist/swagger-ui-bundle.js";
import "swagger-ui-dist/swagger-ui.css";

SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#swagger-ui",
  // The default sends the API's address to a public validator.
  validatorUrl: null,
  // Lets "Try it out" work with the sign-in cookie.
  requestInterceptor: (request) => {
    (request.headers as Record<string, string>)["X-Requested-With"] = "nearplane";
    return request;
  },
});
