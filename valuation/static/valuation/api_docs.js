const [docs, form] = ["docs", "token"].map((id) => document.getElementById(id));
let authorization = "";

function show() {
  SwaggerUIBundle({
    domNode: docs,
    url: docs.dataset.schema,
    tryItOutEnabled: true,
    defaultModelsExpandDepth: 0,
    // The default is a service on the internet.
    validatorUrl: null,
    requestInterceptor(request) {
      if (authorization) request.headers.Authorization ??= authorization;
      if (request.method === "POST") request.headers["X-CSRFToken"] = docs.dataset.csrf;
      return request;
    },
  });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  authorization = `Token ${encodeURIComponent(form.key.value.trim().split(/\s+/).pop())}`;
  const answer = await fetch(docs.dataset.schema, { headers: { Authorization: authorization } });
  form.querySelector("[role=status]").textContent = answer.ok ? "Requests now use the token." : (await answer.json()).detail;
  if (answer.ok && !docs.children.length) show();
});
if ("loggedIn" in docs.dataset) show();
