// Check an import before it is sent: the server cuts off one that is too large, and cannot say why.
const form = document.querySelector("#import");
const { uploads, folder } = form.elements;
const ROOM_PER_FILE = 400; // For its name and headers.

// A folder's pictures and hidden folders would only use up the limits.
function isArticle(file) {
  const isHidden = file.webkitRelativePath.includes("/.");
  return !isHidden && folder.dataset.only.split(",").some((suffix) => file.name.toLowerCase().endsWith(suffix));
}

form.addEventListener("change", (event) => {
  if (event.target === folder) {
    const kept = new DataTransfer();
    for (const file of folder.files) if (isArticle(file)) kept.items.add(file);
    folder.files = kept.files;
  }
  const chosen = [...uploads.files, ...folder.files];
  const bytes = chosen.reduce((sum, file) => sum + file.size + ROOM_PER_FILE, ROOM_PER_FILE);
  const isTooMuch = chosen.length > Number(form.dataset.maxFiles) || bytes > Number(form.dataset.maxBytes);
  form.querySelector("#too-much").hidden = !isTooMuch;
  form.querySelector("[type=submit]").disabled = isTooMuch;
});
