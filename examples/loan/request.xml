<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <application xmlns="urn:example:loan">
      <name>Applicant</name>
      <amount>5000</amount>
      <income>48000</income>
    </application>
  </soap:Body>
</soap:Envelope>
