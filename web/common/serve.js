// The worker's end of common/link.js.
class DownloadError extends Error {}

const download = async (parts) => {
  let loaded = 0;
  const one = async (folder, name) => {
    const counting = new TransformStream({
      transform: (chunk, out) => {
        postMessage({ loaded: (loaded += chunk.length) });
        out.enqueue(chunk);
      },
    });
    const response = await fetch(`${folder}${name}.packed`);
    if (!response.ok) throw new Error(response.statusText);
    const unpacked = response.body.pipeThrough(counting).pipeThrough(new DecompressionStream("gzip"));
    return [name, await new Response(unpacked).arrayBuffer()];
  };
  const all = parts.flatMap(({ folder, files }) => files.map((name) => one(folder, name)));
  return Object.fromEntries(await Promise.all(all).catch((error) => Promise.reject(new DownloadError(error))));
};

export const readJson = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

// The first message names the files. `start` turns them into what answers the others.
// Those of a part that is marked `forPage` are the reply.
export const serve = (start) => {
  let answer;
  let queue = Promise.resolve();
  const handle = async (request) => {
    if (answer) return answer(request);
    const files = await download(request);
    answer = await start(files);
    const forPage = request.flatMap((part) => (part.forPage ? part.files : []));
    return Object.fromEntries(forPage.map((name) => [name, files[name]]));
  };
  const fail = (error) => postMessage({ failure: `${error.message ?? error}`, isDownload: error instanceof DownloadError });
  onmessage = ({ data }) => (queue = queue.then(() => handle(data)).then((reply) => postMessage({ reply }), fail));
};
