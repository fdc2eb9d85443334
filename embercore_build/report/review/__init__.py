"""What a reviewer is asked to read, whether on a page, in Word or in `watch`."""
