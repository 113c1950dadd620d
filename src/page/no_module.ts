/** Stands for the parts of Node that the clock's library would use there. */
export {};
