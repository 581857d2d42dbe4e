// Values in the browser's storage. Some browsers refuse a frame its storage along with its cookies, and then
// the shop's page keeps them for it. With no storage at all, they last as long as the page.
import { onHost, tellHost } from "./host.js";

const standIn = { localStorage: {}, sessionStorage: {} };
onHost("kept", ({ storage, values }) => {
  standIn[storage] = values;
  dispatchEvent(new Event("storage"));
});

function read(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return standIn[storage][key];
  }
}

function write(storage, key, record) {
  try {
    window[storage].setItem(key, JSON.stringify(record));
  } catch {
    standIn[storage][key] = record;
    tellHost("keep", { storage, key, record });
  }
}

// One value, which only its owner gets back. That of an earlier owner is erased, and is `erased` this once.
export function memory(storage, key, owner) {
  const found = read(storage, key);
  const isAnothers = Boolean(found) && found.owner !== owner;
  if (isAnothers) write(storage, key, null);
  return {
    erased: isAnothers ? found.value : undefined,
    get() {
      const record = read(storage, key);
      return record?.owner === owner ? record.value : undefined;
    },
    set: (value) => write(storage, key, { owner, value }),
  };
}
