import { type RefObject, useEffect, useRef, useState } from "react";

const NEAR_END_PX = 32;

export interface Stickiness {
  isAtEnd: boolean;
  toEnd: () => void;
}

/** Keeps a scroller at its end as it grows, until the reader scrolls up, and once they return. */
export function useStickToEnd(scroller: RefObject<HTMLElement | null>): Stickiness {
  const isStuck = useRef(true);
  const [isAtEnd, setAtEnd] = useState(true);

  const toEnd = (): void => {
    isStuck.current = true;
    setAtEnd(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const stop = new AbortController();
    let lastTop = element.scrollTop;

    const onScroll = (): void => {
      const { scrollTop, scrollHeight, clientHeight } = element;
      const distance = scrollHeight - scrollTop - clientHeight;
      // Content that shrinks pulls the position up too, but leaves it at the very end.
      if (scrollTop < lastTop && distance > 1) isStuck.current = false;
      else if (distance < NEAR_END_PX) isStuck.current = true;
      lastTop = scrollTop;
      setAtEnd(isStuck.current || distance < NEAR_END_PX);
    };
    const growth = new ResizeObserver(() => {
      if (isStuck.current) element.scrollTo({ top: element.scrollHeight });
      onScroll();
    });

    element.addEventListener("scroll", onScroll, { passive: true, signal: stop.signal });
    growth.observe(element);
    growth.observe(element.firstElementChild);
    return () => {
      stop.abort();
      growth.disconnect();
    };
  }, [scroller]);

  return { isAtEnd, toEnd };
}
