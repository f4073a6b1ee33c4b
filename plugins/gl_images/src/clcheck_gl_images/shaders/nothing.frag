// For drawing depth alone.

void main()
{
}
