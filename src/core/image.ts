/** A picture in a form that the model takes. */
export interface Image {
  /** Its address in the issue or comment, so that the model can tell which picture the text means. */
  url: string
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'
  base64: string
}
