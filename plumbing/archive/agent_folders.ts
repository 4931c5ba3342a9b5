import { agentNamed } from "../agents/mod.ts";
import { attempt } from "../errors.ts";
import { locateSessions } from "../find/find_session.ts";
import { skim } from "../find/listing/skim.ts";
import { fileSource } from "../jsonl/byte_source.ts";
import type { Agent } from "../model/agent.ts";
import type { SessionFile } from "../model/session.ts";
import { databaseAt, type FolderSettings } from "../model/store.ts";
import { basename, dirname, exists, targetStatOf } from "../storage/paths.ts";
import { hasUniqueId, type Holder, isStored } from "./holdings.ts";

/** A folder in which an agent keeps sessions, or once did, or to which a user had one written. */
export interface Folder {
  readonly agent: string;
  readonly path: string;
}

interface Contents {
  readonly files: SessionFile[];
  /** False if a part could not be read, so that it may hold anything. */
  isWhole: boolean;
}

/** No agent keeps sessions under more folders than this. */
const DEEPEST = 3;
const SESSION_NAME = /^[^.].*\.jsonl?(\.\w+)?$/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** The sessions in the agents' folders, and in those that were theirs when a fork was written. Each is read once. */
export class AgentFolders {
  readonly #byId: Map<string, SessionFile>;
  readonly #contents = new Map<string, Contents>();
  readonly #recordedIds = new Map<string, string | undefined>();

  private constructor(readonly located: readonly SessionFile[]) {
    this.#byId = new Map(located.map((file) => [`${file.agent.name} ${file.id}`, file]));
  }

  /** It looks everywhere, whatever narrows the command at hand. */
  static async read(settings: FolderSettings = {}): Promise<AgentFolders> {
    const usual = await locateSessions({ settings: { ...settings, projectsDir: undefined } });
    return new AgentFolders(
      settings.projectsDir === undefined ? usual : [...usual, ...await locateSessions({ settings })],
    );
  }

  /**
   * Where a session is now. It is gone only if the folder in which it was written can be read and it is nowhere in there,
   * compressed, renamed or not. In doubt, it is where it was.
   */
  find(holder: Holder): Holder | undefined {
    if (isStored(holder)) return holder;
    const moved = hasUniqueId(holder) ? this.#byId.get(`${holder.agent.name} ${holder.id}`) : undefined;
    if (moved) return moved;
    if (exists(holder.path) && databaseAt(holder)) return undefined;
    const all = foldersOf(holder).map((folder) => this.#read(folder));
    const isIt = ({ path, id }: SessionFile): boolean => id === holder.id || path.startsWith(`${holder.path}.`);
    const isRenamed = (file: SessionFile): boolean =>
      file.id === undefined && dirname(file.path) === dirname(holder.path) && this.#recordedId(file) === holder.id;
    const files = all.flatMap(({ files }) => files);
    const found = files.find(isIt) ?? (hasUniqueId(holder) ? files.find(isRenamed) : undefined);
    if (found) return { ...holder, path: found.path };
    return all.every(({ isWhole }) => isWhole) && !exists(holder.path) ? undefined : holder;
  }

  /** The sessions in a folder that their agent has named, or undefined if it cannot be read. */
  sessionsIn(folder: Folder): SessionFile[] | undefined {
    const { files, isWhole } = this.#read(folder);
    return isWhole || files.length ? files.filter(hasUniqueId) : undefined;
  }

  #recordedId(file: SessionFile): string | undefined {
    return this.#recordedIds.getOrInsertComputed(
      `${file.agent.name} ${file.path}`,
      () => attempt(() => idInside(file)),
    );
  }

  #read({ agent: name, path }: Folder): Contents {
    return this.#contents.getOrInsertComputed(`${name} ${path}`, () => {
      const agent = agentNamed(name), contents: Contents = { files: [], isWhole: agent !== undefined };
      if (agent) walk(agent, path, folderNames(agent).includes(basename(path)) ? DEEPEST : 0, contents);
      return contents;
    });
  }
}

function idInside({ agent, path }: SessionFile): string | undefined {
  const source = fileSource(path), { about } = skim(agent, agent.store.document?.lines(source) ?? source);
  return about.id ?? about.recordedId;
}

/** The agent's folders that go with the one in which a session lay. For a loose file, its own folder. */
export function foldersOf({ agent, path }: Holder): Folder[] {
  const names = folderNames(agent);
  for (let folder = dirname(path), depth = 0; depth <= DEEPEST; folder = dirname(folder), depth++) {
    if (!names.includes(basename(folder))) continue;
    const siblings = names.map((name) => `${dirname(folder)}/${name}`).filter((one) => one === folder || exists(one));
    return siblings.map((path) => ({ agent: agent.name, path }));
  }
  return [{ agent: agent.name, path: dirname(path) }];
}

/** A setting moves an agent's folders, and they keep their names. A database lies among other things. */
function folderNames({ store }: Agent): string[] {
  return store.database ? [] : [...new Set(store.folders({}).map((folder) => basename(folder)))];
}

function walk(agent: Agent, folder: string, depth: number, contents: Contents): void {
  try {
    for (const { name, isDirectory, isSymlink } of Deno.readDirSync(folder)) {
      const path = `${folder}/${name}`;
      if (SESSION_NAME.test(name)) {
        const uuid = (UUID.exec(name) ?? UUID.exec(basename(folder)))?.[0];
        contents.files.push({ agent, path, id: uuid ?? agent.store.ids.parse(name.split(".")[0]) });
      } else if (depth > 0 && (isDirectory || (isSymlink && !targetStatOf(path)?.isFile))) {
        // A link that leads nowhere may be a folder on a disk that is not mounted.
        walk(agent, path, depth - 1, contents);
      }
    }
  } catch {
    contents.isWhole = false;
  }
}
