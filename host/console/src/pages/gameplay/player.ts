// What the methods of the `gameplay` service give.

export interface Player {
  id: string;
  /** On leaderboards. Empty for one who has only been granted points. */
  name: string;
  points: number;
  experience: number;
  level: number;
  next_level_at: number | null;
  left_today: number;
  badges: Record<string, string>;
  pets: Pet[];
}

export interface Pet {
  name: string;
  species: string;
  food: number;
  cleanliness: number;
  fun: number;
  health: number;
  mood: "sick" | "hungry" | "dirty" | "bored" | "happy";
}

export interface Rules {
  species: Record<string, number>;
  decay: Record<string, number>;
  gains: Record<string, number>;
  prices: Record<string, number>;
  games: Record<string, number>;
  starting_points: number;
  daily_cap: number;
  utc_offset: string;
  most_pets: number;
  levels: number[];
  badges: Record<string, { count: string; least: number }>;
}
