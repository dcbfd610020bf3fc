// A PNG that states its size on paper. Journals' checks take one that does not for 72 dpi.

const HEADER_BYTES = 33; // the signature, and the chunk IHDR
const METRES = 1;

function crc32(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}

export async function pngOf(canvas, width_mm) {
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  const chunk = new Uint8Array(21);
  const fields = new DataView(chunk.buffer);
  fields.setUint32(0, 9); // the length of its data
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  for (const at of [8, 12]) fields.setUint32(at, Math.round((canvas.width / width_mm) * 1000));
  chunk[16] = METRES;
  fields.setUint32(17, crc32(chunk.subarray(4, 17)));
  return new Blob([png.slice(0, HEADER_BYTES), chunk, png.slice(HEADER_BYTES)], { type: png.type });
}
