// The short practice game in which a newcomer is taught.

export const LESSON_TAG = "lesson";

export const isLesson = (game) => game.practice && game.tag === LESSON_TAG;
