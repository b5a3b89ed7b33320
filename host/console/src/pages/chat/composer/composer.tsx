import { useMutation } from "@tanstack/react-query";
import type { Message, Schemas } from "@tenon/client";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { Button, ErrorNotice, FileButton, IconButton, Segments, size, useAction } from "#ui";
import { TalkButton, type Talking } from "../voice/talk-button.tsx";
import styles from "./composer.module.css";
import { useDraft } from "./draft.ts";
import { useDroppedFiles } from "./dropped-files.ts";

type Mode = Schemas["SendMode"];

const MODES: { value: Mode; label: string; effect: string }[] = [
  { value: "queue", label: "Queue", effect: "Waits until this run has ended." },
  { value: "steer", label: "Steer", effect: "Reaches the model at its next step." },
  { value: "interrupt", label: "Interrupt", effect: "Ends this run, and begins another." },
];

/** A touch screen's keyboard has no Shift for a new line, and covers half of the thread. */
const isTouch = (): boolean => matchMedia("(pointer: coarse)").matches;

interface ComposerProps {
  /** What the unsent text is kept under. */
  draftName: string;
  placeholder: string;
  /** Lets the writer say what the message does to the run that is under way. */
  offersModes?: boolean;
  /** If it throws, the message stays to be sent again. */
  onSend: (message: Message) => Promise<unknown>;
  onStop?: () => Promise<unknown>;
  /** Offers the microphone. */
  talking?: Talking;
}

export function Composer(props: ComposerProps): ReactNode {
  const { offersModes, onStop, talking } = props;
  const input = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useDraft(props.draftName);
  const [files, setFiles] = useState<{ key: number; file: File }[]>([]);
  const [mode, setMode] = useState<Mode>("queue");
  const [talkProblem, setTalkProblem] = useState<Error>();
  const isEmpty = !text.trim() && files.length === 0;

  const focus = (): void => {
    if (!isTouch()) input.current?.focus();
  };
  useEffect(() => {
    if (!isTouch()) input.current?.focus();
  }, []);

  const attach = (added: File[]): void =>
    setFiles((kept) => {
      const first = (kept.at(-1)?.key ?? 0) + 1;
      return [...kept, ...added.map((file, index) => ({ key: first + index, file }))];
    });
  const isDropping = useDroppedFiles(input, attach);

  const stop = useAction(async () => onStop?.());
  const send = useMutation({
    mutationFn: async () => {
      setTalkProblem(undefined);
      const attachments = files.map(({ file }) => file);
      await props.onSend({ text, attachments, mode: offersModes ? mode : undefined });
      setText("");
      setFiles((now) => now.filter((attached) => !files.includes(attached)));
      setMode("queue");
    },
  });
  const submit = (): void => {
    if (!isEmpty && !send.isPending) send.mutate();
    focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    if (isTouch() && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    submit();
  };

  return (
    <div className={styles.composer}>
      {send.error && <ErrorNotice error={send.error} />}
      {talkProblem && <ErrorNotice error={talkProblem} />}
      <div className={styles.box} data-dropping={isDropping || undefined}>
        {files.length > 0 && (
          <ul aria-label="Attachments" className={styles.files}>
            {files.map(({ key, file }) => (
              <li key={key}>
                <span>{file.name}</span>
                <small>{size(file.size)}</small>
                <IconButton
                  small
                  icon={X}
                  label={`Remove ${file.name}`}
                  onPress={() => {
                    setFiles(files.filter((other) => other.key !== key));
                    focus();
                  }}
                />
              </li>
            ))}
          </ul>
        )}
        <textarea
          ref={input}
          aria-label="Message"
          placeholder={isDropping ? "Drop to attach" : props.placeholder}
          readOnly={send.isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => {
            // Text from a spreadsheet comes with a picture of itself, and the text is what is meant.
            const { files: pasted, types } = event.clipboardData;
            if (
              pasted.length === 0 ||
              (types.includes("text/html") && types.includes("text/plain"))
            )
              return;
            event.preventDefault();
            attach([...pasted]);
          }}
        />
        {offersModes && !isEmpty && (
          <div className={styles.modes}>
            <Segments label="During the run" options={MODES} value={mode} onChange={setMode} />
            <small>{MODES.find(({ value }) => value === mode)?.effect}</small>
          </div>
        )}
        <div className={styles.buttons}>
          <FileButton variant="quiet" icon={Paperclip} multiple onFiles={attach}>
            Attach
          </FileButton>
          {onStop && (
            <Button
              icon={Square}
              isPending={stop.isPending}
              onPress={() => {
                stop.mutate();
                focus();
              }}
            >
              Stop
            </Button>
          )}
          {talking && <TalkButton {...talking} onProblem={setTalkProblem} />}
          <IconButton
            variant="primary"
            icon={ArrowUp}
            label="Send"
            isDisabled={isEmpty}
            isPending={send.isPending}
            onPress={submit}
          />
        </div>
      </div>
    </div>
  );
}
