// The pages' security policy lets no form navigate by itself, so the search form does it here.
document.addEventListener("submit", (event) => {
  if (event.target.id !== "find") return;
  event.preventDefault();
  location.assign(`/admin?${new URLSearchParams(new FormData(event.target))}`);
});
