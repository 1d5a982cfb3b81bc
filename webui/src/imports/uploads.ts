import { failure, OWN_PAGE_HEADER } from "../api/client";
import { refresh } from "../api/queryClient";
import { Store } from "../ui/store";
import type { NamedFile } from "./files";

/** Each request becomes a job, so import starts early and a broken connection loses little. */
const PART_FILES = 500;
const PART_BYTES = 200_000_000;

/** They outlive the import page, so one can label or watch the chart while files go up. */
export const uploads = new Store<{ all: Upload[] }>({ all: [] });

const sizeOf = (files: readonly NamedFile[]) => files.reduce((sum, { file }) => sum + file.size, 0);

function nextPart(files: readonly NamedFile[]): NamedFile[] {
  let bytes = 0;
  return files
    .slice(0, PART_FILES)
    .filter(({ file }, index) => (bytes += file.size) <= PART_BYTES || index === 0);
}

export class Upload extends Store<{ sentBytes: number; error: string | null }> {
  readonly id = Math.random();
  readonly totalBytes: number;
  private unsent: readonly NamedFile[];
  /** `fetch` cannot report an upload's progress. */
  private request?: XMLHttpRequest;

  constructor(
    readonly projectId: number,
    readonly files: readonly NamedFile[],
    private readonly videoFps: number | null,
  ) {
    super({ sentBytes: 0, error: null });
    this.unsent = files;
    this.totalBytes = sizeOf(files);
    uploads.set({ all: [...uploads.get().all, this] });
  }

  /** Sends the files that have not arrived yet. */
  async send(): Promise<void> {
    this.set({ error: null });
    try {
      while (this.unsent.length > 0) {
        const part = nextPart(this.unsent);
        await this.post(part);
        this.unsent = this.unsent.slice(part.length);
        await refresh("jobs", this.projectId);
      }
      this.close();
    } catch (error) {
      this.set({ error: (error as Error).message });
    }
  }

  close(): void {
    this.unsent = [];
    this.request?.abort();
    uploads.set({ all: uploads.get().all.filter((upload) => upload !== this) });
  }

  private post(part: readonly NamedFile[]): Promise<void> {
    const form = new FormData();
    for (const { file, name } of part) form.append("files", file, name);
    if (this.videoFps) form.append("video_fps", String(this.videoFps));
    const [before, size] = [this.totalBytes - sizeOf(this.unsent), sizeOf(part)];
    const request = (this.request = new XMLHttpRequest());
    return new Promise((done, fail) => {
      request.open("POST", `/api/v1/projects/${this.projectId}/media`);
      request.setRequestHeader(...OWN_PAGE_HEADER);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded, total }) =>
        this.set({ sentBytes: before + (size * loaded) / total });
      request.onloadend = () =>
        request.status === 202 ? done() : fail(failure(request.status, request.response));
      request.send(form);
    });
  }
}

window.addEventListener("beforeunload", (event) => {
  if (uploads.get().all.length > 0) event.preventDefault();
});
