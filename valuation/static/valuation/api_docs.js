const docs = document.getElementById("docs");

SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  // The default is a service on the internet.
  validatorUrl: null,
  requestInterceptor(request) {
    if (request.method === "POST") request.headers["X-CSRFToken"] = docs.dataset.csrf;
    return request;
  },
});
