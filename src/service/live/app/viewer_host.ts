/** Page states on the live page: their data comes from the API, and their frames from the server. */
import type { ViewerHost } from "../../../report/html/states/host.ts";
import { emptyPage } from "../../../report/html/states/rebuild.ts";
import { NAMER_GLOBAL, STATE_FRAME_PATH } from "../model.ts";
import type { Api } from "./api.ts";

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export function viewerHost(api: Api, runId: string): ViewerHost {
  return {
    loadBlob: async (digest) => await base64Of(await (await api.fetch("runs", runId, "blobs", digest)).blob()),
    loadNamer: () => Promise.resolve(Reflect.get(globalThis, NAMER_GLOBAL)),
    frameUrl: STATE_FRAME_PATH,
    emptyPage,
    parseSvg: (text, parser) => parser.parseFromString(text, "image/svg+xml"),
  };
}
