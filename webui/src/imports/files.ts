export interface NamedFile {
  file: File;
  /** Its path below the folder that was chosen. */
  name: string;
}

/** A folder also holds notes and tables. The server judges the types that the browser can't name. */
function mayBeMedia({ file, name }: NamedFile): boolean {
  const hidden = name.split("/").some((part) => part.startsWith("."));
  return !hidden && !/^(text\/|application\/(json|xml|pdf|zip))/.test(file.type);
}

/** Which of a folder's files to take. A file that is chosen by itself is always taken. */
type Filter = (file: NamedFile) => boolean;

export function pickedFiles(list: FileList | null): NamedFile[] {
  return Array.from(list ?? []).flatMap((file) => {
    if (!file.webkitRelativePath) return { file, name: file.name };
    return [{ file, name: file.webkitRelativePath.replace(/^[^/]*\//, "") }].filter(mayBeMedia);
  });
}

async function filesAt(
  entry: FileSystemEntry,
  name: string,
  isWanted: Filter,
): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) =>
      (entry as FileSystemFileEntry).file(done, fail),
    );
    return [{ file, name }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: NamedFile[][] = [];
  // A reader gives a folder's entries a hundred or so at a time.
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((done, fail) =>
      reader.readEntries(done, fail),
    );
    if (children.length === 0) return found.flat().filter(isWanted);
    const below = children.map((child) =>
      filesAt(child, name ? `${name}/${child.name}` : child.name, isWanted),
    );
    found.push(...(await Promise.all(below)));
  }
}

/** Call it during the drop event. Folders dropped together keep their names, to stay apart. */
export async function droppedFiles(transfer: DataTransfer): Promise<NamedFile[]> {
  const entries = entriesOf(transfer);
  const [only] = entries;
  if (entries.length === 1 && only?.isDirectory) return filesAt(only, "", mayBeMedia);
  return filesIn(entries, mayBeMedia);
}

/** Call it during the drop event. */
export function entriesOf(transfer: DataTransfer): FileSystemEntry[] {
  return Array.from(transfer.items).flatMap((item) => item.webkitGetAsEntry() ?? []);
}

export async function filesIn(entries: FileSystemEntry[], isWanted: Filter): Promise<NamedFile[]> {
  return (await Promise.all(entries.map((entry) => filesAt(entry, entry.name, isWanted)))).flat();
}

/** The options that make the API client send these fields as a multipart form. */
export function asForm(fields: { file: File } & Record<string, File | string | undefined>) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return { body: { file: "" }, bodySerializer: () => form };
}
