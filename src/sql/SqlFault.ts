/** Why a database Source cannot be read as it is written. The reader puts the connection's reference in front. */
export class SqlFault {
  constructor(readonly message: string) {}
}
