// Loads the details of cases when they are first shown.

const chunks = new Map();
const received = new Map();
window.receiveChunk = (number, text) => received.set(number, JSON.parse(text));

function loadChunk(number) {
  return new Promise((resolve, reject) => {
    const script = html("script", {
      src: data.chunks[number],
      onload: () => resolve(received.get(number)),
      onerror: () => {
        chunks.delete(number);
        reject(new Error(`Cannot load ${data.chunks[number]}. Keep blobs/ beside this page.`));
      },
    });
    document.head.append(script);
  });
}

async function detailsOf(row) {
  const number = Math.floor(row / data.casesPerChunk);
  if (!chunks.has(number)) chunks.set(number, loadChunk(number));
  const chunk = await chunks.get(number);
  const details = chunk.cases[row % data.casesPerChunk];
  return { ...details, provenance: chunk.bundles[details.bundle] };
}
