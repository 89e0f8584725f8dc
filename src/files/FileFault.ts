/** Thrown through a format's library, with a whole sentence for the user. The reader puts the file's name in front. */
export class FileFault extends Error {}
