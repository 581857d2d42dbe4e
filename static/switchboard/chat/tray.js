// Photos on their way into the next message: picked, pasted or dropped, then uploaded at once.
import { Refusal } from "./admission.js";
import { byId, copyOf, focusComposer, given, showProblem, word } from "./page.js";

const SMALL_BYTES = 2 ** 20;
const UPLOAD_MS = 120_000;
const [tray, picker, drop] = ["tray", "picker", "drop"].map(byId);

// Null if this browser cannot read it. The server then says what is wrong with it.
async function shrunk(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const scale = Math.min(1, given.limits.photoSide / Math.max(bitmap.width, bitmap.height));
  if (scale === 1 && file.size <= SMALL_BYTES) return file;
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.9));
}

// Not fetch, which tells nothing of an upload's progress.
function upload(blob, authorization, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${given.photosUrl}?language=${document.documentElement.lang}`);
    request.setRequestHeader("Authorization", authorization);
    Object.assign(request, { responseType: "json", timeout: UPLOAD_MS });
    request.upload.onprogress = ({ loaded, total }) => (progress.value = (0.9 * loaded) / total);
    request.onloadend = () => {
      const { status, response } = request;
      if (status === 201) resolve(response);
      else reject(new Refusal(status, response?.detail));
    };
    request.send(blob);
  });
}

export class Tray {
  #uploads = new Map(); // By tile: the stored photo, or null if it failed.

  constructor({ admission, gallery }) {
    Object.assign(this, { admission, gallery });
    if (picker) this.#listen();
  }

  get isEmpty() {
    return !this.#uploads.size;
  }

  #listen() {
    byId("attach").onclick = () => picker.click();
    picker.onchange = () => {
      this.#add([...picker.files]);
      picker.value = "";
    };
    addEventListener("paste", (event) => {
      // A word processor offers a picture of the copied text beside the text itself.
      if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
      event.preventDefault();
      this.#add([...event.clipboardData.files]);
    });
    for (const type of ["dragover", "dragleave", "drop"]) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        drop.hidden = type !== "dragover";
        if (type === "drop") this.#add([...event.dataTransfer.files]);
      });
    }
  }

  #add(files) {
    const room = given.limits.photos - this.#uploads.size;
    showProblem(files.length > room ? word("photo.tooMany") : "");
    for (const file of files.slice(0, room)) {
      const tile = copyOf("attachment");
      tile.querySelector("button").onclick = () => this.#discard(tile);
      tray.append(tile);
      tray.hidden = false;
      this.#uploads.set(tile, this.#upload(file, tile));
    }
    focusComposer();
  }

  async #upload(file, tile) {
    const progress = tile.querySelector("progress");
    try {
      const readable = await shrunk(file);
      const blob = readable ?? file;
      if (blob.size > given.limits.photoBytes) throw new Refusal(413, word("photo.tooLarge"));
      const src = readable && URL.createObjectURL(readable);
      if (src) progress.before(Object.assign(new Image(), { src, alt: file.name }));
      const photo = await upload(blob, await this.admission.authorization(), progress);
      if (src) this.gallery.remember(photo.id, src);
      progress.remove();
      return photo;
    } catch (error) {
      const reason = error.status === 401 ? word("expired") : error instanceof Refusal && error.message;
      if (this.#uploads.has(tile)) showProblem(reason || word("photo.failed"));
      this.#remove(tile);
      return null;
    }
  }

  async #discard(tile) {
    const uploading = this.#uploads.get(tile);
    this.#remove(tile);
    focusComposer();
    const photo = await uploading;
    if (photo) this.gallery.request(photo.id, "DELETE").catch(() => {}); // Else the sweeper deletes it.
  }

  #remove(tile) {
    this.#uploads.delete(tile);
    tile.remove();
    tray.hidden = this.isEmpty;
  }

  // The photos, once all are uploaded. Null if one failed or was removed, so that the customer can look again.
  async take() {
    const tiles = [...this.#uploads.keys()];
    const photos = await Promise.all(this.#uploads.values());
    if (!tiles.every((tile) => this.#uploads.has(tile))) return null;
    for (const tile of tiles) this.#remove(tile);
    return photos;
  }
}
