// Check the file before it is sent: the server cuts off one that is too large, and cannot say why.
const input = document.querySelector("#id_file");

input.addEventListener("change", () => {
  const isTooLarge = input.files[0]?.size > Number(input.dataset.maxBytes);
  document.querySelector("#too-large").textContent = isTooLarge ? input.dataset.tooLarge : "";
  input.form.querySelector("[type=submit]").disabled = isTooLarge;
});
